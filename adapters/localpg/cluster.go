package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A cluster is the folder given to Start, while its server is being started.
type cluster struct {
	dir     string
	account account
	lock    *os.File
}

func openCluster(dir string) (*cluster, error) {
	dir, err := makeFolder(dir)
	if err != nil {
		return nil, err
	}
	c := &cluster{dir: dir}
	if exists(c.path("PG_VERSION")) {
		return nil, errors.New("the folder holds a cluster that was made by other means; choose another folder")
	}
	if c.account, err = accountFor(c.data()); err != nil {
		return nil, err
	}
	c.lock, err = os.OpenFile(c.path("running.lock"), os.O_CREATE|os.O_RDONLY|syscall.O_NOFOLLOW, 0o600)
	return c, err
}

// makeFolder returns the canonical path, so that every spelling of a folder
// leads to the same URL.
func makeFolder(dir string) (string, error) {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return "", err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) data() string { return c.path("data") }

// majorVersion returns anyVersion if the cluster is yet to be made.
func (c *cluster) majorVersion() (int, error) {
	if !exists(c.data()) {
		return anyVersion, nil
	}
	text, err := os.ReadFile(filepath.Join(c.data(), "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("the cluster is damaged or belongs to another user: %w", err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major < oldestVersion {
		return 0, fmt.Errorf("the cluster's version is %.20q, and %d or newer is needed", strings.TrimSpace(string(text)), oldestVersion)
	}
	return major, nil
}

// launch starts a Postgres program on a data folder. The program and all its
// descendants inherit the cluster's lock.
func (c *cluster) launch(ctx context.Context, cmd *exec.Cmd, data string, ifOrphaned syscall.Signal) (*process, error) {
	if err := c.account.own(data); err != nil {
		return nil, err
	}
	folder, err := os.Open(data)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	path, err := c.account.pathTo(ctx, folder)
	if err != nil {
		return nil, err
	}
	c.account.prepare(cmd)
	cmd.Args = append(cmd.Args, "-D", path)
	cmd.ExtraFiles = []*os.File{folder, c.lock}
	log, err := openLog(c.path("postgres.log"), data)
	if err != nil {
		return nil, err
	}
	return spawn(cmd, log, ifOrphaned)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
