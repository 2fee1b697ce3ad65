# The embedded server's tuning. "Latency" in docs/deploy.md says what each key does.
history.transferProcessorMaxPollRPS:
  - value: 1000
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1
system.enableActivityEagerExecution:
  - value: true
frontend.enableServerVersionCheck:
  - value: false
