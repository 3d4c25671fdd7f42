import { describe } from "@jest/globals";
import { startFeed } from "../support/feed-server.ts";
import { startGithub } from "../support/github-server.ts";
import { startNotion } from "../support/notion-server.ts";
import { startSlack } from "../support/slack-server.ts";
import { sourceContract } from "../support/source-contract.ts";

const refused = { token: "a-token-that-was-revoked" };

describe.each([
  { type: "rss", open: startFeed, overOnePage: 130, has: { deletions: false } },
  // GitHub's deletions show in the daily listing of everything, which its own tests cover.
  { type: "github", open: startGithub, overOnePage: 130, refused, has: { deletions: false } },
  { type: "notion", open: startNotion, overOnePage: 110, refused },
  { type: "slack", open: startSlack, overOnePage: 40, refused },
])("$type", (contract) => {
  sourceContract(contract);
});
