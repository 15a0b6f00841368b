/**
 * The review screen, with the source document on one side and its findings on the other. Each decision is saved at
 * once.
 */
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Corrections, IssueRun } from '../../../contracts/issue-run.ts';
import type { Seen } from '../../routes/executions.ts';
import type { Answerable } from '../parts/answers.tsx';
import { Button } from '../parts/form.tsx';
import { type Action, actionsFor, type FormName } from './actions.ts';
import { FindingDialog, VerdictDialog } from './dialogs.tsx';
import { FindingCard } from './finding.tsx';
import { Doubts, Leftovers } from './reading.tsx';
import { Notes } from './results.tsx';
import { Source } from './source.tsx';
import { isHeld, isOpen, planWords } from './words.ts';

const PAGE_FINDINGS = 40;

export function Review({ seen, answering }: Answerable<Seen<IssueRun>>): VNode {
  const open = seen.findings.filter(isOpen);
  const [wanted, setWanted] = useState({ at: 0, scrolls: false });
  const [dialog, setDialog] = useState<FormName | 'approve' | 'reject'>();
  const at = Math.max(Math.min(wanted.at, open.length - 1), 0);
  const selected = open[at];
  const first = at - (at % PAGE_FINDINGS);

  const goTo = (place: number): void => setWanted({ at: Math.max(place, 0), scrolls: true });
  const onCorrect = (corrections: Corrections): unknown =>
    answering.send({ verb: 'correct', ...corrections });
  const onAction = (action: Action): unknown =>
    'form' in action ? setDialog(action.form) : answering.send(action.answer);
  const onClose = (): void => setDialog(undefined);
  function goToNextQuestion(): void {
    const places = [...open.keys()].map((step) => (at + 1 + step) % open.length);
    goTo(places.find((place) => raisesQuestion(open[place])) ?? at);
  }

  useLayoutEffect(() => {
    const card = wanted.scrolls && document.getElementById(`finding-${selected?.index}`);
    if (!card) return;
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: 'nearest' });
  }, [wanted]);

  useLayoutEffect(() => {
    const keys: Record<string, () => unknown> = {
      j: () => goTo(at + 1),
      k: () => goTo(at - 1),
      q: goToNextQuestion,
      t: showLeftovers,
      a: () => setDialog('approve'),
      ...Object.fromEntries(
        (selected ? actionsFor(selected) : []).map((action) => [action.key, () => onAction(action)]),
      ),
    };
    function onKey(event: KeyboardEvent): void {
      const act = keys[event.key.toLowerCase()];
      const isAsking = dialog || document.querySelector('dialog');
      if (!act || event.ctrlKey || event.metaKey || event.altKey || isAsking) return;
      event.preventDefault();
      act();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });

  return (
    <div class="review">
      <Source
        run={seen}
        selected={selected}
        onSelect={(index) => goTo(open.findIndex((finding) => finding.index === index))}
      />
      <section class="findings" aria-label="Findings">
        <h2 class="unseen">Findings</h2>
        <Doubts run={seen} onCorrect={onCorrect} />
        <Leftovers run={seen} onCorrect={onCorrect} />
        {open.slice(first, first + PAGE_FINDINGS).map((finding, place) => (
          <FindingCard
            key={finding.index}
            finding={finding}
            selected={finding === selected}
            onSelect={() => finding !== selected && setWanted({ at: first + place, scrolls: false })}
            onAction={onAction}
          />
        ))}
        {open.length > PAGE_FINDINGS && (
          <div class="buttons">
            <Button disabled={first === 0} onClick={() => goTo(first - PAGE_FINDINGS)}>
              Earlier
            </Button>
            <Button
              disabled={first + PAGE_FINDINGS >= open.length}
              onClick={() => goTo(first + PAGE_FINDINGS)}
            >
              Later
            </Button>
            <span class="quiet">
              {first + 1} to {Math.min(first + PAGE_FINDINGS, open.length)} of{' '}
              {open.length.toLocaleString('en')}
            </span>
          </div>
        )}
        <Notes notes={seen.notes} />
      </section>
      <div class="verdict">
        <span role="status">{answering.busy ? 'Saving…' : planWords(open)}</span>
        <span class="keys quiet">
          <kbd>j</kbd> <kbd>k</kbd> move <kbd>q</kbd> next in question <kbd>t</kbd> left out
        </span>
        <Button onClick={() => setDialog('reject')}>Reject</Button>
        <Button primary shortcut="a" onClick={() => setDialog('approve')}>
          Approve
        </Button>
      </div>
      {/* A dialog opens only after earlier answers are saved, so that it shows their result. */}
      {dialog && <Pending {...{ seen, answering, dialog, selected, onClose }} />}
    </div>
  );
}

interface PendingProps extends Answerable<Seen<IssueRun>> {
  dialog: FormName | 'approve' | 'reject';
  selected: IssueRun['findings'][number] | undefined;
  onClose(): void;
}

function Pending({ dialog, selected, ...props }: PendingProps): VNode | null {
  const [isOpened, setOpened] = useState(false);
  if (!isOpened && props.answering.busy) return null;
  if (!isOpened) setOpened(true);
  if (dialog === 'approve' || dialog === 'reject') return <VerdictDialog {...props} verb={dialog} />;
  return selected ? <FindingDialog {...props} name={dialog} finding={selected} /> : null;
}

function raisesQuestion(finding: IssueRun['findings'][number] | undefined): boolean {
  return Boolean(finding && (finding.doubtful || finding.duplicateOf || isHeld(finding)));
}

function showLeftovers(): void {
  const leftovers = document.getElementById('leftovers');
  leftovers?.setAttribute('open', '');
  leftovers?.querySelector<HTMLElement>('button')?.focus();
}
