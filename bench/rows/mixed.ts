// What the rows on the mixed folder share.
import { type Folder, folderOf, warmUpFor } from "../inputs/folders.ts";
import { type Bench, expectCount } from "../row.ts";
import { sync } from "../service/requests.ts";
import { type Service, withService } from "../service/service.ts";

export const mixedFolder = ({ scaled, seed }: Bench) => folderOf("mixed", scaled(1000, 6), seed);

/** A service whose readers have each kind of file behind them. */
export async function withWarmService<Result>(bench: Bench, work: (service: Service) => Promise<Result>) {
  const warmUp = await warmUpFor("mixed", bench.seed);
  return withService(bench, async (service) => {
    await sync(service, warmUp.root);
    return work(service);
  });
}

/** Fails unless each word was found in all the files that it was planted in. */
export async function expectPlanted(
  who: string,
  { holding }: Folder,
  words: string[],
  count: (word: string) => number | Promise<number>,
) {
  for (const word of words) expectCount(`Files in which ${who} found "${word}"`, await count(word), holding(word));
}
