import { type Client, ScheduleAlreadyRunning, ScheduleNotFoundError } from "@temporalio/client";

interface Recurring {
  workflowType: string;
  taskQueue: string;
  args: unknown[];
}

/** Makes a Temporal Schedule start a workflow at an interval, or deletes it when there is none. */
export async function setSchedule(client: Client, scheduleId: string, seconds: number | null, action: Recurring) {
  const handle = client.schedule.getHandle(scheduleId);
  if (seconds === null) {
    return handle.delete().catch((error: unknown) => {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
    });
  }
  // After an outage it runs once. Temporal's default is to catch up on a whole year.
  const timing = { spec: { intervals: [{ every: seconds * 1000 }] }, policies: { catchupWindow: seconds * 1000 } };
  try {
    await client.schedule.create({
      scheduleId,
      ...timing,
      action: { type: "startWorkflow", workflowId: scheduleId, ...action },
    });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await handle.update((schedule) => ({ ...schedule, ...timing }));
  }
}
