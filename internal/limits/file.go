package limits

import (
	"errors"
	"io"
	"io/fs"
)

// ReadFile is fs.ReadFile that refuses a file past [FileBytes] without reading the rest of it.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, FileBytes+1))
	if len(data) > FileBytes {
		data, err = nil, &fs.PathError{Op: "read", Path: name, Err: ErrFileBytes}
	}
	return data, errors.Join(err, file.Close())
}
