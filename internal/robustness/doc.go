// Package robustness holds only tests. They use the command and the library as someone with awkward files would:
// at the limits, with planted secrets, with paths that lead outside, and on a disk that fills up.
//
// The command runs as a child process whose memory and processor time the system caps, so those tests need Linux.
package robustness
