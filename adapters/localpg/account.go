package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// inheritedFolder is how a Linux child names the first extra file it was given.
const inheritedFolder = "/proc/self/fd/3"

// An account is whom Postgres runs as. It refuses to run as root.
type account struct{ uid, gid int }

// accountFor keeps to the owner of an existing cluster, which matters when a
// postgres account appears after the cluster was made for nobody.
func accountFor(data string) (account, error) {
	if os.Geteuid() != 0 {
		return account{os.Geteuid(), os.Getegid()}, nil
	}
	if info, err := os.Stat(data); err == nil && ownerOf(info).uid != 0 {
		return ownerOf(info), nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if found, err := lookUpAccount(name); err == nil && found.uid != 0 {
			return found, nil
		}
	}
	return account{}, errors.New("it cannot run as root and there is no postgres or nobody account; add one, or run as another user")
}

func lookUpAccount(name string) (account, error) {
	found, err := user.Lookup(name)
	if err != nil {
		return account{}, err
	}
	uid, uidErr := strconv.Atoi(found.Uid)
	gid, gidErr := strconv.Atoi(found.Gid)
	// macOS numbers nobody -2, which a file's status reports as unsigned.
	return account{int(uint32(uid)), int(uint32(gid))}, errors.Join(uidErr, gidErr)
}

func ownerOf(info fs.FileInfo) account {
	stat := info.Sys().(*syscall.Stat_t)
	return account{int(stat.Uid), int(stat.Gid)}
}

func (a account) isOurs() bool { return a.uid == os.Geteuid() }

// prepare makes cmd run as the account, out of reach of the terminal's signals
// and without this process's secrets or PG variables.
func (a account) prepare(cmd *exec.Cmd) {
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !a.isOurs() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
}

// own makes a folder of ours private to the account. Its contents are given
// over too, since root may have restored them from a copy.
func (a account) own(path string) error {
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.Chmod(".", 0o700); err != nil || a.isOurs() {
		return err
	}
	if info, err := root.Stat("."); err != nil || ownerOf(info).uid == a.uid {
		return err
	}
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		return root.Lchown(name, a.uid, a.gid)
	})
	if err != nil {
		return err
	}
	// The folder goes last, so an interrupted hand-over is done again.
	return root.Chown(".", a.uid, a.gid)
}

// pathTo returns a path by which the account can use folder, in a process that
// inherits it as its first extra file. The descriptor's path skips the folder's
// parents, which the account may not be allowed to enter.
func (a account) pathTo(ctx context.Context, folder *os.File) (string, error) {
	if a.isOurs() {
		return folder.Name(), nil
	}
	for _, path := range []string{folder.Name(), inheritedFolder} {
		probe := exec.CommandContext(ctx, "test", "-w", path+"/.")
		a.prepare(probe)
		probe.ExtraFiles = []*os.File{folder}
		err := probe.Run()
		if _, refused := errors.AsType[*exec.ExitError](err); !refused {
			return path, err
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", fmt.Errorf("it cannot run as root, and user %d cannot reach %q; choose a folder whose parents anyone may enter, or run as another user", a.uid, folder.Name())
}
