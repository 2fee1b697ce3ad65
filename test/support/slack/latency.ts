/** One direction of a network: delays each action by the same time, and so keeps their order. */
export function oneWay(roundTripMs: number): (action: () => void) => void {
  // Node runs timers of equal length in the order that they were set.
  return (action) => (roundTripMs > 0 ? setTimeout(action, roundTripMs / 2) : action());
}
