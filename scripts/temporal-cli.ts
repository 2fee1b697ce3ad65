// Prints the path of the pinned Temporal CLI, which is fetched if need be.
import { findTemporalCli } from '../src/temporal/cli.ts';

console.log(await findTemporalCli(process.env, console.error));
