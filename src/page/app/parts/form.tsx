import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';

export interface FieldProps {
  label: string;
  draft: [string, (text: string) => void];
  /** If this is set, the field is a textarea with this many rows. */
  rows?: number;
  placeholder?: string;
  required?: boolean;
  pattern?: string;
}

export function Field({ label, draft: [value, set], rows, ...rest }: FieldProps): VNode {
  const id = useId();
  const onInput = (event: Event): void => set((event.currentTarget as HTMLInputElement).value);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? (
        <textarea {...{ id, value, rows, onInput, ...rest }} />
      ) : (
        <input {...{ id, value, onInput, ...rest }} autocomplete="off" />
      )}
    </div>
  );
}

/** A form that can also be submitted with Ctrl-Enter or Cmd-Enter, even from a textarea. */
export function Form({ onSubmit, children }: { onSubmit(): unknown; children: ComponentChildren }): VNode {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
    </form>
  );
}

interface ButtonProps {
  /** Without `onClick`, the button submits its form. */
  onClick?(): unknown;
  primary?: boolean;
  disabled?: boolean;
  /** The keyboard shortcut to show on the button. */
  shortcut?: string;
  children: ComponentChildren;
}

/**
 * A button that ignores the second click of a double click, because by then a different button may be under the
 * pointer.
 */
export function Button({ onClick, primary, disabled, shortcut, children }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={primary ? 'button primary' : 'button'}
      disabled={disabled}
      aria-keyshortcuts={shortcut}
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onClick?.())}
    >
      {children}
      {shortcut && (
        <span aria-hidden="true">
          <kbd>{shortcut}</kbd>
        </span>
      )}
    </button>
  );
}

export function Choices<Name extends string>(props: {
  names: Name[];
  chosen: string;
  onChoose(name: Name): void;
}): VNode {
  return (
    <div class="choices">
      {props.names.map((name) => (
        <button
          type="button"
          key={name}
          aria-pressed={name === props.chosen}
          onClick={() => props.onChoose(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
