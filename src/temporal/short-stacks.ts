// Runs once in the workflows' sandbox, before its globals are frozen. The SDK takes a stack trace for
// every promise, which at full length costs a reply some 5 ms. An error still says where it was thrown.
Error.stackTraceLimit = 2;
