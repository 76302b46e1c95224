// Package lifecycle holds the rules by which idle issues and pull requests go
// stale, rot and close.
//
// A caller needs five names. [ParsePolicy] turns YAML into a [Policy]. Fill an
// [Item] from the tracker, with [ParseText] for each comment's body. Then
// [Policy.Decide] returns the one step that the item is due, as a list of writes.
// The other names are the types and values of their fields.
//
// Deciding does no I/O and reads no clock, so a real run, a dry run, a forecast
// and a backtest all get the same answers.
package lifecycle
