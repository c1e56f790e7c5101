package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/cfnset/cfnset/describe/render"
)

// terminal is the command's three streams.
type terminal struct {
	stdin  io.Reader
	stdout *results
	stderr io.Writer
	lines  *bufio.Reader
}

// results remembers the first write that failed, so that output which was lost is never called a success.
type results struct {
	to  io.Writer
	err error
}

func (r *results) Write(data []byte) (n int, _ error) {
	if r.err == nil {
		n, r.err = r.to.Write(data)
	}
	return n, r.err
}

func newTerminal(stdin io.Reader, stdout, stderr io.Writer) *terminal {
	return &terminal{stdin, &results{to: stdout}, stderr, bufio.NewReader(stdin)}
}

// descriptor returns the file descriptor of a stream that is a terminal.
func descriptor(stream any) (fd int, isTerminal bool) {
	if r, ok := stream.(*results); ok {
		stream = r.to
	}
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
	fmt.Fprint(t.stderr, render.Escape(question))
	read := func() (string, error) { return t.lines.ReadString('\n') }
	if fd, ok := descriptor(t.stdin); ok && hidden {
		if saved, err := term.GetState(fd); err == nil {
			defer term.Restore(fd, saved) //nolint:errcheck // nothing more can be done for a terminal that is gone
		}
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
		fmt.Fprintln(t.stderr)
		return "", errUnanswered
	case err := <-done:
		if hidden || err != nil {
			fmt.Fprintln(t.stderr) // no end of line was echoed
		}
		if err != nil && answer == "" { // the last line need not end
			return "", errUnanswered
		}
		return strings.TrimRight(answer, "\r\n"), nil
	}
}

var (
	errDeclined   = errors.New("nothing was done; answer yes, or pass --yes")
	errUnanswered = errors.New("nothing was done; answer the question, or pass --param")
)

// confirm returns errDeclined unless the answer to the question is yes.
func (t *terminal) confirm(ctx context.Context, question string) error {
	answer, _ := t.ask(ctx, question+" [y/N] ", false) // no answer is a no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}
