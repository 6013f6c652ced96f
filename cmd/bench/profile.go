package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"time"
)

const maxProfile = 64 << 20

// saveProfile takes a run of its own, so that profiling slows no reported one.
func (b *bench) saveProfile(ctx context.Context, in *instance, p pace) error {
	seconds := int(math.Ceil(p.Duration.Seconds()))
	duration := time.Duration(seconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, duration+patience)
	defer cancel()

	saved := make(chan error, 1)
	go func() {
		profile, err := get(ctx, fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%d", in.debugAddr, seconds))
		if err == nil {
			err = os.WriteFile(p.Profile, profile, 0o644)
		}
		saved <- err
	}()
	_, err := b.measure(ctx, in, duration)
	return errors.Join(err, <-saved)
}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s answered %s", url, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxProfile))
}
