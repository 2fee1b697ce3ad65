import { approvals } from './approvals.ts';
import { contract } from './contract.ts';
import { queue } from './queue.ts';
import { replies } from './replies.ts';
import { threads } from './threads.ts';

// Reactions have the tightest rate limits, so they are left to the smaller suites.
const promises = contract({
  bothChannels: true,
  access: ({ channels }) => ({ allowed_channels: [channels.main, channels.other], allow_dm: true }),
  config: { reactions: { enabled: false } },
});

threads(promises);
queue(promises);
replies(promises);
approvals(promises);
