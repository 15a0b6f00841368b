/** The Linux system calls that Node.js lacks. Each returns the C function's result, or the negated errno on failure. */
export interface Libc {
  pidfdOpen(pid: number): number;
  pidfdSendSignal(pidfd: number, signal: number): number;
  /**
   * Makes this process a subreaper: its orphaned descendants become its children, so none can escape its process tree.
   */
  adoptOrphans(): number;
  /**
   * Reaps one exited child and returns its PID. It returns 0 if all children still run, and a negative number if there
   * are none.
   */
  reap(): number;
  /** Reaps exited children, but never the PID `spared`, whose exit status the caller needs to get from Node.js. */
  reapOthers(spared: number): void;
  /** Creates a real pipe. Node.js connects a child's stdio with sockets, on which a shell's `> /dev/stdout` fails. */
  pipe(): { read: number; write: number };
}

const SYS_PIDFD_SEND_SIGNAL = 424;
const SYS_PIDFD_OPEN = 434;
const PR_SET_CHILD_SUBREAPER = 36;
const P_ALL = 0;
const WNOHANG = 1;
const WEXITED = 4;
const WNOWAIT = 0x1000000;
/** The offset of `si_pid` in `siginfo_t` on a 64-bit system, in 32-bit words. */
const SI_PID = 4;
const O_CLOEXEC = 0o2000000;

let loading: Promise<Libc | undefined> | undefined;

/** Loads the system calls on Linux. On any other system it returns undefined. */
export function loadLibc(): Promise<Libc | undefined> {
  loading ??= process.platform === 'linux' ? load() : Promise.resolve(undefined);
  return loading;
}

async function load(): Promise<Libc> {
  const { default: koffi } = await import('koffi');
  const libc = koffi.load(null);
  const bind = (prototype: string): ((...args: unknown[]) => number) => {
    const call = libc.func(prototype);
    return (...args) => {
      const result = Number(call(...args));
      return result < 0 ? -koffi.errno() : result;
    };
  };
  const syscall = bind('long syscall(long, long, long, long, long)');
  const prctl = bind('int prctl(int, long, long, long, long)');
  const waitpid = bind('int waitpid(int, void *, int)');
  const waitid = bind('int waitid(int, int, void *, int)');
  const pipe2 = bind('int pipe2(void *, int)');
  return {
    pidfdOpen: (pid) => syscall(SYS_PIDFD_OPEN, pid, 0, 0, 0),
    pidfdSendSignal: (pidfd, signal) => syscall(SYS_PIDFD_SEND_SIGNAL, pidfd, signal, 0, 0),
    adoptOrphans: () => prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
    reap: () => waitpid(-1, null, WNOHANG),
    reapOthers(spared) {
      for (
        const info = new Int32Array(32);
        waitid(P_ALL, 0, info.fill(0), WEXITED | WNOHANG | WNOWAIT) === 0;
      ) {
        const pid = info[SI_PID];
        if (!pid || pid === spared) return;
        waitpid(pid, null, WNOHANG);
      }
    },
    pipe() {
      const ends = new Int32Array(2);
      const result = pipe2(ends, O_CLOEXEC);
      if (result < 0) throw new Error(`Cannot make a pipe: errno ${-result}`);
      const [read = -1, write = -1] = ends;
      return { read, write };
    },
  };
}
