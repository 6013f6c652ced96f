package localpg

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const (
	anyVersion    = 0
	oldestVersion = 15
)

var usualPlaces = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/usr/local/pgsql/bin",
}

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// sources are where Postgres's programs may come from.
type sources struct {
	installed []string // folders, most preferred first
	download  download
}

func defaultSources() sources {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches) // newest first
		folders = append(folders, matches...)
	}
	return sources{installed: folders, download: defaultDownload()}
}

// binaries returns a folder with an initdb and a postgres that user can run.
func (s sources) binaries(ctx context.Context, user account, major int) (string, error) {
	for _, folder := range s.installed {
		if bin, ok := suitable(ctx, folder, user, major); ok {
			return bin, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	bin, err := s.download.fetch(ctx, user, major)
	if err != nil {
		return "", fmt.Errorf("install PostgreSQL %s where user %d can run it; none was found, and fetching one failed: %w", describe(major), user.uid, err)
	}
	return bin, nil
}

func describe(major int) string {
	if major == anyVersion {
		return fmt.Sprintf("%d or newer", oldestVersion)
	}
	return fmt.Sprintf("%d (the cluster's version)", major)
}

// suitable follows links, so that both programs come from one installation.
func suitable(ctx context.Context, folder string, user account, major int) (bin string, ok bool) {
	postgres, err := filepath.EvalSymlinks(filepath.Join(folder, "postgres"))
	if err != nil || !filepath.IsAbs(folder) {
		return "", false
	}
	bin = filepath.Dir(postgres)
	if !exists(filepath.Join(bin, "initdb")) {
		return "", false
	}
	found, err := versionOf(ctx, postgres, user)
	return bin, err == nil && found >= oldestVersion && (major == anyVersion || found == major)
}

// versionOf asks as user, which also proves that user can run the program.
func versionOf(ctx context.Context, program string, user account) (int, error) {
	cmd := exec.CommandContext(ctx, program, "--version")
	user.prepare(cmd)
	output, err := cmd.CombinedOutput()
	if match := versionOutput.FindSubmatch(output); err == nil && match != nil {
		return strconv.Atoi(string(match[1]))
	}
	if len(output) == 0 && err != nil {
		return 0, err
	}
	return 0, fmt.Errorf("%s does not run: %.300q", cmd.Path, output)
}
