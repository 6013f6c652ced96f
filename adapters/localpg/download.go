package localpg

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// pinned are the releases whose digests the provider knows, by major version.
var pinned = map[int]embedded.PostgresVersion{
	anyVersion: embedded.V17,
	15:         embedded.V15,
	16:         embedded.V16,
	17:         embedded.V17,
	18:         embedded.V18,
}

// A download fetches a release once and keeps it in a cache folder.
type download struct {
	cache    string
	provider embedded.BinaryProvider
}

// defaultDownload keeps root's cache out of root's home, from where the server's
// account could not run it.
func defaultDownload() download {
	base, err := os.UserCacheDir()
	if err != nil || os.Geteuid() == 0 {
		base = systemCache
	}
	cache := filepath.Join(base, "countersign-postgres")
	return download{cache: cache, provider: embedded.DownloadProvider{CacheDir: cache}}
}

func (d download) fetch(ctx context.Context, user account, major int) (string, error) {
	version, ok := pinned[major]
	if !ok {
		return "", fmt.Errorf("no release of version %d is pinned", major)
	}
	release, err := d.provider.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if release.Release != nil {
		// The lease guards only against pruning, and nothing prunes this cache.
		defer func() { _ = release.Release() }()
	}
	if !user.isOurs() {
		if err := d.share(release.Dir); err != nil {
			return "", err
		}
	}
	bin := filepath.Join(release.Dir, "bin")
	_, err = versionOf(ctx, filepath.Join(bin, "postgres"), user)
	return bin, err
}

// share lets other accounts read and run a release, which the provider unpacks
// for its owner alone, two levels down in the cache.
func (d download) share(release string) error {
	for _, folder := range []string{d.cache, filepath.Dir(release)} {
		if err := os.Chmod(folder, 0o755); err != nil {
			return err
		}
	}
	return filepath.WalkDir(release, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Mode()&0o100 != 0 {
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	})
}
