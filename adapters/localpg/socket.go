package localpg

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	port       = "5432" // only names the socket
	socketName = ".s.PGSQL." + port
	// macOS has the shorter limit: 104 bytes with the final NUL.
	socketPathLimit = 103
	// TMPDIR may be long, private to root, or different at the next start.
	shortFolder = "/tmp"
)

// A socket is the folder, private to the server's account, where it listens.
type socket struct {
	dir       string
	temporary bool
}

// placeSocket prefers the data folder, which nobody else can take or clean up.
// A path with a comma will not do, since clients read it as a list of hosts.
func placeSocket(data string, owner account) (socket, error) {
	if len(filepath.Join(data, socketName)) <= socketPathLimit && !strings.Contains(data, ",") {
		return socket{dir: data}, nil
	}
	digest := sha256.Sum256([]byte(data))
	dir := filepath.Join(shortFolder, fmt.Sprintf("%spg-%x", namePrefix, digest[:10]))
	if err := os.Mkdir(dir, 0o700); err != nil && !isPrivate(dir, owner) {
		// Someone else has the predictable name. A changed URL beats not starting.
		if dir, err = os.MkdirTemp(shortFolder, namePrefix+"pg-"); err != nil {
			return socket{}, fmt.Errorf("make a folder for the socket: %w", err)
		}
	}
	return socket{dir: dir, temporary: true}, owner.own(dir)
}

func isPrivate(dir string, owner account) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.Mode()&(fs.ModeType|fs.ModePerm) == fs.ModeDir|0o700 && ownerOf(info).uid == owner.uid
}

// setting names the folder to the server, which works from inside the data
// folder and may be unable to reach it by its full path.
func (s socket) setting() string {
	if s.temporary {
		return s.dir
	}
	return "."
}

// url spells out what PGPORT and PGSSLMODE would otherwise decide.
func (s socket) url() string {
	// libpq does not read a plus as a space.
	host := strings.ReplaceAll(url.QueryEscape(s.dir), "+", "%20")
	return "postgres://" + superuser + "@/postgres?host=" + host + "&port=" + port + "&sslmode=disable"
}

func (s socket) remove() {
	if s.temporary {
		_ = os.RemoveAll(s.dir) // a leftover is reused by the next start
	}
}
