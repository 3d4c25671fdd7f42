import {
  type CalendarSpec,
  type Client,
  DAYS_OF_WEEK,
  MONTHS,
  ScheduleAlreadyRunning,
  ScheduleNotFoundError,
} from "@temporalio/client";
import { CronExpressionParser } from "cron-parser";
import { z } from "zod";
import type { Schedule } from "../catalog/tables.ts";

interface Recurring {
  workflowType: string;
  taskQueue: string;
  args: unknown[];
}

const DAY_MS = 24 * 60 * 60 * 1000;

function isTimeZone(timeZone: string): boolean {
  try {
    return /^[A-Z]/.test(new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone);
  } catch {
    return false;
  }
}

function problemWith(cron: string): string | undefined {
  if (!/^(@\w+|\S+(\s+\S+){4})$/.test(cron)) return "give five fields, such as 0 8 * * MON";
  if (/[#]|\b\d*[LHW]+\b/i.test(cron)) return "L, W, H and # are not supported";
  try {
    CronExpressionParser.parse(cron).next();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

const timing = z.strictObject({
  every_seconds: z
    .int()
    .min(60)
    .max(366 * 86_400)
    .optional(),
  cron: z
    .string()
    .trim()
    .max(200)
    .superRefine((cron, context) => {
      const problem = problemWith(cron);
      if (problem) context.addIssue(problem);
    })
    .optional(),
  time_zone: z
    .string()
    .refine(isTimeZone, "give a zone's name, such as Europe/Oslo")
    .optional()
    .describe("For `cron`. The service's own by default."),
});

export const schedule = timing
  .refine(({ every_seconds, cron }) => !every_seconds !== !cron, "give either every_seconds or cron")
  .transform(({ every_seconds, cron = "", time_zone: timeZone }): Schedule => {
    if (every_seconds) return { every_seconds };
    // As Intl spells it, since Temporal takes a zone's name in that case alone.
    return { cron, time_zone: new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone };
  });

/** Cron runs on a day that matches either the date or the weekday. Temporal's own reading of it would ask for both. */
export function calendarsOf(cron: string): CalendarSpec[] {
  const { minute, hour, month, dayOfMonth, dayOfWeek } = CronExpressionParser.parse(cron).fields;
  const time = {
    minute: [...minute.values],
    hour: [...hour.values],
    month: month.values.flatMap((n) => MONTHS[n - 1] ?? []),
  };
  const dates = { dayOfMonth: dayOfMonth.values.map(Number) };
  const weekdays = { dayOfWeek: [...new Set(dayOfWeek.values.flatMap((n) => DAYS_OF_WEEK[Number(n) % 7] ?? []))] };
  const days = dayOfMonth.isWildcard || dayOfWeek.isWildcard ? [{ ...dates, ...weekdays }] : [dates, weekdays];
  return days.map((day) => ({ ...time, ...day }));
}

/** After an outage it makes up for about one run. Temporal's default is to catch up on a whole year. */
function timingOf(schedule: Schedule) {
  if ("every_seconds" in schedule) {
    const every = schedule.every_seconds * 1000;
    return { spec: { intervals: [{ every }] }, policies: { catchupWindow: every } };
  }
  const runs = CronExpressionParser.parse(schedule.cron, { tz: schedule.time_zone });
  const gap = -runs.next().getTime() + runs.next().getTime();
  const spec = { calendars: calendarsOf(schedule.cron), timezone: schedule.time_zone };
  return { spec, policies: { catchupWindow: Math.min(gap, 7 * DAY_MS) } };
}

/** Makes a Temporal Schedule start a workflow, or deletes it when there is no `wanted`. */
export async function setSchedule(
  client: Client,
  scheduleId: string,
  wanted: (Schedule & { paused?: boolean }) | null,
  action: Recurring,
) {
  const handle = client.schedule.getHandle(scheduleId);
  if (wanted === null) {
    return handle.delete().catch((error: unknown) => {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
    });
  }
  const settings = { ...timingOf(wanted), state: { paused: wanted.paused ?? false } };
  try {
    await client.schedule.create({
      scheduleId,
      ...settings,
      action: { type: "startWorkflow", workflowId: scheduleId, ...action },
    });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await handle.update((schedule) => ({ ...schedule, ...settings }));
  }
}
