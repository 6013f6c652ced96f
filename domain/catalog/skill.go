package catalog

import (
	"fmt"
	"slices"

	"github.com/countersign-engine/countersign/domain/skill"
)

// A skillUse is one agent's listing of one skill.
type skillUse struct{ agent, path string }

// skills gives the paths of the agent's own tenant, so no name can reach another's.
func (c *compiler) skills(a *Agent, written []string, at position) (paths []string) {
	for i, name := range written {
		path := skill.Path(a.Tenant, c.expand(name, at.index(i)))
		if slices.Contains(paths, path) {
			c.failf(at.index(i), "%.80q is listed twice; keep one", name)
		}
		paths = append(paths, path)
		c.catalog.skillUses = append(c.catalog.skillUses, skillUse{a.Name, path})
	}
	return paths
}

// CheckSkills names the first skill that an agent lists and the set lacks.
func (c *Catalog) CheckSkills(set skill.Set) error {
	for _, use := range c.skillUses {
		if set[use.path] == "" {
			return fmt.Errorf("the skill %.150s is missing, and the agent %s lists it", use.path, use.agent)
		}
	}
	return nil
}
