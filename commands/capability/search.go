package capability

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/read"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/retrieval"
	"github.com/countersign-engine/countersign/projections"
)

const (
	defaultPage = 20
	maxPage     = 100
)

// Search returns a page of the tools that the caller may use and whose name or description fits the query.
func (s *Service) Search(ctx context.Context, caller access.Caller, query contracts.CapabilityQuery) (list contracts.CapabilityList, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "search", Need: read.ToUseTools(caller)}
	err = s.Gate.Act(ctx, &attempt, func(_ *journal.Unit, authority identity.Authority) error {
		from, err := startOf(query)
		if err != nil {
			return err
		}
		client, _ := authority.Catalog.Client(caller.Tenant, caller.Client)
		ranked := s.directory(authority.Catalog, client).Find(query.Query)
		list = contracts.CapabilityList{}
		for at := from; at < len(ranked) && list.NextCursor == ""; at++ {
			switch tool, err := authority.Tool(caller.Principal, ranked[at]); {
			case err != nil:
			case len(list.Items) == cmp.Or(query.Limit, defaultPage):
				list.NextCursor = strconv.Itoa(at)
			default:
				list.Items = append(list.Items, view(tool))
			}
		}
		return nil
	})
	return list, err
}

func startOf(query contracts.CapabilityQuery) (int, error) {
	from, err := strconv.Atoi(cmp.Or(query.Cursor, "0"))
	switch {
	case err != nil || from < 0:
		return 0, projections.ErrCursor
	case query.Limit < 0 || query.Limit > maxPage:
		return 0, contracts.InvalidArgument("limit", fmt.Sprintf("must be from 1 to %d", maxPage))
	}
	return from, problem.Longest("query", query.Query, retrieval.MaxQuestion)
}

// vocabulary holds the directories that have been searched under one catalog. Each client has its own, so that
// no tool outside its grant can sway a ranking.
type vocabulary struct {
	catalog *catalog.Catalog

	mu          sync.Mutex
	directories map[*catalog.Client]*retrieval.Directory
}

func (s *Service) directory(inForce *catalog.Catalog, client *catalog.Client) *retrieval.Directory {
	v := s.words.Load()
	if v == nil || v.catalog != inForce {
		v = &vocabulary{catalog: inForce, directories: map[*catalog.Client]*retrieval.Directory{}}
		s.words.Store(v)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.directories[client] == nil {
		descriptions := map[string]string{}
		for _, name := range client.Tools {
			if tool, ok := inForce.Tool(client.Tenant, name); ok {
				descriptions[name] = tool.Description
			}
		}
		v.directories[client] = retrieval.NewDirectory(descriptions)
	}
	return v.directories[client]
}
