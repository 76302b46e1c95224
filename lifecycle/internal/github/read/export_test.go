package read

import "context"

const (
	TailLength  = tailLength
	MostResults = mostResults
)

var (
	ErrSearchCapped = errSearchCapped
	ListingShape    = pageShape[issueShape, pullShape]()
)

// OptionalFields returns the field that each optional fact needs.
func OptionalFields() (fields []string) {
	for _, optional := range optionalFacts {
		fields = append(fields, optional.field)
	}
	return fields
}

// AskPage sends a query of the ListingShape, and decodes its reply.
func (r *Reader) AskPage(ctx context.Context) error {
	_, err := ask[byIDs[repoPage]](ctx, r, query{shape: ListingShape})
	return err
}
