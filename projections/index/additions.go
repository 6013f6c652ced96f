package index

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/domain/retrieval"
)

// additions are the rows that one step adds to a build.
type additions struct {
	documents [][]any
	postings  []posting
	passages  int
	digests   map[string]int64
}

type posting struct {
	term              int64
	document, passage int32
	weight            float32
}

// goldenStep is odd, so no two changes get one number. Its multiples spread evenly over the positive integers, which
// makes a term's first postings a fair sample of them all.
const goldenStep = 1327217885

func (a *additions) add(x *Index, b Build, r Revision) {
	number, passages, terms := int32(b.Changes)*goldenStep&math.MaxInt32, retrieval.Split(r.Text), map[int64]bool{}
	for place, passage := range passages {
		for term, weight := range passage.Weights(r.Name) {
			digest, known := a.digests[term]
			if !known {
				digest = x.digest(b.Tenant, term)
				a.digests[term] = digest
			}
			terms[digest], a.postings = true, append(a.postings, posting{digest, number, int32(place), weight})
		}
	}
	a.passages += len(passages)
	a.documents = append(a.documents, []any{r.ID, b.ID, number, r.Version, len(passages), slices.AppendSeq([]int64{}, maps.Keys(terms))})
}

// copy writes postings in the order of their key, so that each page of it is visited once.
func (a *additions) copy(ctx context.Context, tx pgx.Tx, b Build) error {
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"countersign", "index_documents"},
		[]string{"id", "build", "number", "version", "passages", "terms"}, pgx.CopyFromRows(a.documents))
	if err != nil {
		return err
	}
	slices.SortFunc(a.postings, func(p, q posting) int {
		return cmp.Or(cmp.Compare(p.term, q.term), cmp.Compare(p.document, q.document), cmp.Compare(p.passage, q.passage))
	})
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"countersign", "index_postings"}, []string{"term", "build", "document", "passage", "weight"},
		pgx.CopyFromSlice(len(a.postings), func(i int) ([]any, error) {
			p := a.postings[i]
			return []any{p.term, b.ID, p.document, p.passage, p.weight}, nil
		}))
	return err
}
