import { duration, type Row } from "../row.ts";
import { atBothSizes } from "../service/catalogs.ts";
import { withService } from "../service/service.ts";
import { median } from "../timing.ts";

export const startUp: Row = {
  name: "start-up",
  measure: (bench) =>
    withService(bench, async (service) => {
      const restart = () => service.stop().then(service.start);
      const lines = await atBothSizes(bench, service, 10, async () => ({
        "Start-up": await median(bench.scaled(3), restart),
      }));
      return {
        lines: [{ work: "Start-up, with a new data folder", figure: duration(service.firstStartMs) }, ...lines],
      };
    }),
};
