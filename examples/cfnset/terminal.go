package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// terminal is the command's three streams.
type terminal struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	lines          *bufio.Reader
}

func newTerminal(stdin io.Reader, stdout, stderr io.Writer) *terminal {
	return &terminal{stdin, stdout, stderr, bufio.NewReader(stdin)}
}

// descriptor returns the file descriptor of a stream that is a terminal.
func descriptor(stream any) (fd int, isTerminal bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// width returns the columns of a stream that is a terminal, and otherwise 0.
func width(stream io.Writer) int {
	fd, ok := descriptor(stream)
	if !ok {
		return 0
	}
	columns, _, _ := term.GetSize(fd)
	return columns
}

// ask prints a question and reads the answer, without echo if hidden. Ctrl-C ends the wait.
func (t *terminal) ask(ctx context.Context, question string, hidden bool) (string, error) {
	fmt.Fprint(t.stderr, question)
	read := func() (string, error) { return t.lines.ReadString('\n') }
	if fd, ok := descriptor(t.stdin); ok && hidden {
		if saved, err := term.GetState(fd); err == nil {
			defer term.Restore(fd, saved) //nolint:errcheck // nothing more can be done for a terminal that is gone
		}
		defer fmt.Fprintln(t.stderr)
		read = func() (string, error) {
			secret, err := term.ReadPassword(fd)
			return string(secret), err
		}
	}
	var (
		answer string
		done   = make(chan error, 1)
	)
	go func() {
		var err error
		answer, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if answer != "" {
			err = nil // the last line need not end
		}
		return strings.TrimRight(answer, "\r\n"), err
	}
}

var errDeclined = errors.New("nothing was done; answer yes, or pass --yes")

// confirm returns errDeclined unless the answer to the question is yes.
func (t *terminal) confirm(ctx context.Context, question string) error {
	answer, err := t.ask(ctx, question+" [y/N] ", false)
	if err != nil {
		fmt.Fprintln(t.stderr)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

// printable escapes whatever in s a terminal would not show as text.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strconv.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
