package hospital

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed skills
var skills embed.FS

// Skills is the skills folder that goes with Catalog.
func Skills() fs.FS {
	folder, _ := fs.Sub(skills, "skills") // It fails only for a path that is not valid.
	return folder
}

// Documents has a page about each doctor, in both languages, by its name.
func Documents() map[string]string {
	pages := map[string]string{}
	for _, p := range staff {
		pages["doctors/"+p.name.id+".md"] = fmt.Sprintf("# %[1]s\n\n%s, %s.\n%[1]s treats %[4]s.\n\n# %[5]s\n\n%[6]s%[7]s。\n%[5]s擅长诊治%[8]s。\n",
			p.name.en, p.title.en, p.department.en, strings.ToLower(p.treats), p.name.zh, p.department.zh, p.title.zh, p.treatsZh)
	}
	return pages
}
