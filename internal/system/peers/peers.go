// Package peers lets the open Flightdeck windows of one user find each other,
// see each other's services, and have them started where their project is open.
//
// Each window listens on loopback, and leaves its address and a token in a file
// that only the user can read.
package peers

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
)

const (
	tokenHeader   = "Flightdeck-Token"
	headerTimeout = 10 * time.Second
)

// Peer is an open Flightdeck window.
type Peer struct {
	Root    string        `json:"root"`
	Address string        `json:"address"`
	Token   string        `json:"token"`
	Process proc.Identity `json:"process"`
}

// News is a window's own services, and what they have printed since the last News.
type News struct {
	Serial   int // rises with each News
	Services []system.Service
	Lines    []system.Line
	Hops     []byte // as hops.Store.Share gives them
}

// The verbs of an Order.
const (
	Start     = "start"
	Stop      = "stop"
	Configure = "configure"
)

// Order asks a window to do something with one of its services.
type Order struct {
	Verb, Service string
	Inputs        map[string]string
	// Ask lets that window ask the person for inputs.
	Ask    bool
	Change system.Change
}

// Answer is the result of an Order.
type Answer struct {
	Failure *system.Problem
	// News has the services as the order left them.
	News News
}

// Dir is where the windows leave their addresses.
func Dir() string { return filepath.Join(store.RuntimeDir(), "windows") }

// Serve offers a window's services until ctx ends. The function news is to call send with each News, until send fails.
func Serve(
	ctx context.Context, root string, news func(ctx context.Context, send func(News) error), execute func(context.Context, Order) Answer,
) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	self := Peer{Root: root, Address: listener.Addr().String(), Token: rand.Text()}
	self.Process, _ = proc.Identify(os.Getpid())
	file := filepath.Join(Dir(), store.Key(root)+".json")
	card, _ := json.Marshal(self)
	if err := errors.Join(os.MkdirAll(Dir(), 0o700), store.MakePrivate(Dir())); err != nil {
		return err
	} else if err := store.Write(file, card); err != nil {
		return err
	}
	defer func() { _ = os.Remove(file) }()
	server := &http.Server{ReadHeaderTimeout: headerTimeout,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var order Order
			switch {
			case subtle.ConstantTimeCompare([]byte(r.Header.Get(tokenHeader)), []byte(self.Token)) != 1:
				w.WriteHeader(http.StatusForbidden)
			case r.Method == http.MethodGet:
				news(r.Context(), func(n News) error {
					return errors.Join(json.NewEncoder(w).Encode(n), http.NewResponseController(w).Flush())
				})
			case json.NewDecoder(r.Body).Decode(&order) == nil:
				_ = json.NewEncoder(w).Encode(execute(r.Context(), order))
			default:
				w.WriteHeader(http.StatusBadRequest)
			}
		})}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// Others lists the open windows, except the one whose workspace is root.
func Others(root string) (found []Peer) {
	if store.MakePrivate(Dir()) != nil { // missing, or not ours
		return nil
	}
	entries, _ := os.ReadDir(Dir())
	for _, entry := range entries {
		var p Peer
		card, _ := store.Read(filepath.Join(Dir(), entry.Name()))
		if filepath.Ext(entry.Name()) == ".json" && json.Unmarshal(card, &p) == nil && p.Root != root && p.Process.Alive() {
			found = append(found, p)
		}
	}
	return found
}

func (p Peer) call(ctx context.Context, method string, body []byte, read func(*json.Decoder) error) error {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+p.Address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set(tokenHeader, p.Token)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		err = read(json.NewDecoder(response.Body))
	}
	if err != nil {
		return fmt.Errorf("the window on %s does not answer: %w", p.Root, err)
	}
	return nil
}

// Follow calls receive with each News, until the window closes or ctx ends.
func (p Peer) Follow(ctx context.Context, receive func(News)) {
	_ = p.call(ctx, http.MethodGet, nil, func(stream *json.Decoder) error {
		for {
			var news News
			if err := stream.Decode(&news); err != nil {
				return err
			}
			receive(news)
		}
	})
}

// Send gives the window an order.
func (p Peer) Send(ctx context.Context, order Order) (answer Answer, err error) {
	body, _ := json.Marshal(order)
	err = p.call(ctx, http.MethodPost, body, func(stream *json.Decoder) error { return stream.Decode(&answer) })
	if err == nil && answer.Failure != nil {
		return answer, *answer.Failure
	}
	return answer, err
}
