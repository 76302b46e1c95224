package read

import (
	"context"
	"slices"
)

const (
	TailLength  = tailLength
	MostResults = mostResults
)

var ErrSearchCapped = errSearchCapped

// OptionalFields returns the field that each optional fact needs.
func OptionalFields() (fields []string) {
	for _, optional := range optionalFacts {
		fields = append(fields, optional.field)
	}
	return slices.Compact(fields)
}

// AskPage sends a query in text, and decodes its reply.
func (r *Reader) AskPage(ctx context.Context) error {
	_, err := ask[byIDs[repoPage]](ctx, r, textQuery("", "nodes", nil))
	return err
}
