package localpg

import (
	"os"
	"regexp"
	"strings"
	"syscall"
)

const (
	logLimit  = 4 << 20
	tailLimit = 4 << 10
)

var complaint = regexp.MustCompile(`(?:FATAL|PANIC|error): +(.+)`)

// A logFile keeps a program's output in two files of bounded size. It serves
// one writer.
type logFile struct {
	path string
	data string // the folder that the program may know only as inheritedFolder
	file *os.File
	size int64
	tail []byte // in memory, since a full disk may be the cause to report
}

func openLog(path, data string) (*logFile, error) {
	log := &logFile{path: path, data: data}
	return log, log.open(os.O_APPEND)
}

func (l *logFile) open(mode int) error {
	file, err := os.OpenFile(l.path, mode|os.O_CREATE|os.O_WRONLY|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	l.file, l.size = file, 0
	if info, err := file.Stat(); err == nil {
		l.size = info.Size()
	}
	return nil
}

// Write never fails: an error would close the server's output for good.
func (l *logFile) Write(text []byte) (int, error) {
	l.tail = append(l.tail, text...)
	l.tail = l.tail[max(0, len(l.tail)-tailLimit):]
	if l.size+int64(len(text)) > logLimit {
		l.close()
		_ = os.Rename(l.path, l.path+".1")
		_ = l.open(os.O_TRUNC)
	}
	written, _ := l.file.Write(text)
	l.size += int64(written)
	return len(text), nil
}

func (l *logFile) close() { _ = l.file.Close() }

// cause returns the first complaint in the recent output, as later ones tend to
// follow from it, or else the last line.
func (l *logFile) cause() string {
	text := strings.ReplaceAll(strings.TrimSpace(string(l.tail)), inheritedFolder, l.data)
	if match := complaint.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return text[strings.LastIndexByte(text, '\n')+1:]
}
