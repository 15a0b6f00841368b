/**
 * The dialogs for reviewing findings, which are the items that may become issues. A dialog notes the findings' version
 * when it opens, and sends that version with the answer. The server refuses the answer if the findings have changed
 * since.
 */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { IssueRun, RunFinding } from '../../../contracts/issue-run.ts';
import { plural } from '../../../contracts/text.ts';
import type { Seen } from '../../routes/executions.ts';
import type { Answerable } from '../parts/answers.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Button, Form } from '../parts/form.tsx';
import { Alert } from '../parts/states.tsx';
import { deciding, type FormName } from './actions.ts';
import { buildForm, Fields, forgetFields, readDecision } from './forms.tsx';
import { planWords } from './words.ts';

interface Props extends Answerable<Seen<IssueRun>> {
  onClose(): void;
}

export function FindingDialog(props: Props & { name: FormName; finding: RunFinding }): VNode {
  const { answering, name, onClose } = props;
  const [{ seen, finding }] = useState(props);
  const [refused, setRefused] = useState(false);
  const form = buildForm(name, finding, seen);
  // Unsaved text is stored under the finding's place in the document, not under its number. The numbers change when
  // the user splits or joins findings.
  const draft = `${name} ${seen.id} ${finding.source} ${finding.place || finding.index}`;
  async function save(): Promise<void> {
    setRefused(false);
    if (!(await answering.send(deciding(finding, readDecision(draft, form)), seen.version)))
      return setRefused(true);
    forgetFields(draft, form);
    onClose();
  }
  const isStale = refused && props.seen.version !== seen.version;
  return (
    <Dialog title={form.title} onClose={onClose}>
      <Form onSubmit={save}>
        <Fields name={draft} form={form} />
        {refused && <Alert text={answering.error} />}
        {isStale && <p class="quiet">Close this form and open it again. What you typed stays.</p>}
        <div class="buttons">
          <Button primary>Save</Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function VerdictDialog(props: Props & { verb: 'approve' | 'reject' }): VNode {
  const { answering, verb, onClose } = props;
  const [{ findings, target, doubts, version }] = useState(props.seen);
  const elsewhere = [...new Set(findings.flatMap((finding) => finding.target ?? []))].filter(
    (to) => to !== target,
  );
  function answer(): void {
    onClose();
    void answering.send({ verb }, version);
  }
  return (
    <Dialog title={verb === 'approve' ? `Go ahead on ${target}?` : 'File none of them?'} onClose={onClose}>
      <Form onSubmit={answer}>
        {verb === 'approve' ? (
          <p>
            {planWords(findings) || 'Nothing is left to file'}.
            {elsewhere.length > 0 && ` Some go to ${elsewhere.join(' and ')}.`}
            {doubts.length > 0 && ` This settles ${plural(doubts.length, 'doubt')} as shown.`}
          </p>
        ) : (
          <p>Whatever is not filed yet is skipped. You can file the same notes again.</p>
        )}
        <div class="buttons">
          <Button primary>{verb === 'approve' ? 'Go ahead' : 'File none'}</Button>
        </div>
      </Form>
    </Dialog>
  );
}
