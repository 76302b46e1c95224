// Package github is the sweep's Tracker over GitHub's GraphQL API. It joins the transport, reading and writing.
package github

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/write"
)

// A Client serves one run. Reads may be concurrent; Reread and Write may not.
type Client struct {
	*transport.Conn
	*read.Reader
	*write.Writer
}

// Options say where GitHub is, how to sign in, and how patient to be.
type Options = transport.Options

// New checks the options, and sends nothing.
func New(o Options) (*Client, error) {
	conn, err := transport.New(o)
	if err != nil {
		return nil, err
	}
	reader := read.New(conn)
	return &Client{conn, reader, &write.Writer{Conn: conn, Reader: reader}}, nil
}

// CountWritesOf makes a new client count the writes of one that has finished.
func (c *Client) CountWritesOf(earlier *Client) { c.Conn.CountWritesOf(earlier.Conn) }
