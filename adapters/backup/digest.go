package backup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
)

// An archive has no check on its table of contents, which holds the database's functions. So a line with the digest
// of all of it follows, where pg_restore never reads.
const (
	archiveMagic = "PGDMP"
	digestLabel  = "\nSHA-256 "
	trailerSize  = int64(len(digestLabel) + 2*sha256.Size + 1)
)

func trailer(digest []byte) []byte { return fmt.Appendf(nil, "%s%x\n", digestLabel, digest) }

// Check refuses a file that is not an archive, or has changed since it was written. One that pg_dump wrote by
// itself has no digest, and is left to pg_restore.
func Check(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	start, end := make([]byte, len(archiveMagic)), make([]byte, trailerSize)
	if _, err := file.ReadAt(start, 0); err != nil || string(start) != archiveMagic || size < trailerSize {
		return fmt.Errorf("%s is not a backup, which is an archive in the custom format of pg_dump", path)
	}
	if _, err := file.ReadAt(end, size-trailerSize); err != nil || !bytes.HasPrefix(end, []byte(digestLabel)) {
		return err
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, io.NewSectionReader(file, 0, size-trailerSize)); err != nil {
		return err
	}
	if !bytes.Equal(end, trailer(digest.Sum(nil))) {
		return fmt.Errorf("%s is damaged: it has changed since it was written", path)
	}
	return nil
}
