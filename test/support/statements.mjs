/** Calls `before` and `after` with the text and the values of each statement that this process's store runs. */
export async function watchStatements(before, after = () => {}) {
  if (process.env.ONCELY_DATABASE_URL) {
    const { prototype } = (await import('pg')).default.Client;
    const { query } = prototype;
    prototype.query = async function (text, values = []) {
      before(text, values);
      const result = await query.call(this, text, values);
      after(text, values);
      return result;
    };
    return;
  }
  const { default: Database } = await import('better-sqlite3');
  const prototype = Object.getPrototypeOf(new Database(':memory:').prepare('select 1'));
  for (const name of ['all', 'run']) {
    const original = prototype[name];
    prototype[name] = function (...values) {
      before(this.source, values);
      const result = original.apply(this, values);
      after(this.source, values);
      return result;
    };
  }
}
