// Package lifecycle holds the rules by which idle issues and pull requests go
// stale, rot and close.
//
// [Policy.Decide] is a pure function of a policy, an item and a time. It does
// no I/O and reads no clock, so a real run, a dry run, a forecast and a
// backtest all get their answers from it.
package lifecycle
