// Installing is too heavy for `npm test`. `npm run test:install` runs this folder.
import usual from "../../jest.config.js";

const [shared] = usual.projects ?? [];

export default { ...Object(shared), rootDir: "../..", roots: ["test/install"], testTimeout: 20 * 60_000 };
