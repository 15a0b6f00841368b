/**
 * Temporal stores an error's message and stack trace as plain text. On the embedded server, this converter moves both
 * into a payload, so that they are encrypted.
 */
import { DefaultFailureConverter, type ProtoFailure } from '@temporalio/common';

/**
 * Replaces the messages that are outside a payload. They may be another user's, and oncely shows errors to its user and
 * posts some on issues. A failure of oncely's own gets its message back from its payload.
 */
const dropPlainText = (failure: ProtoFailure): ProtoFailure => ({
  ...failure,
  message: "Temporal reported a failure that did not come from oncely. The workflow's history has it.",
  stackTrace: '',
  cause: failure.cause && dropPlainText(failure.cause),
});

class EncryptedFailures extends DefaultFailureConverter {
  override failureToError(
    ...[failure, ...rest]: Parameters<DefaultFailureConverter['failureToError']>
  ): Error {
    return super.failureToError(dropPlainText(failure), ...rest);
  }
}

export const failureConverter = new EncryptedFailures({ encodeCommonAttributes: true });
