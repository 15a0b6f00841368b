/** The names of the updates that entered a workflow's history. */
export async function acceptedUpdates(handle) {
  const { events } = await handle.fetchHistory();
  return events.flatMap(
    (event) => event.workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest.input.name ?? [],
  );
}
