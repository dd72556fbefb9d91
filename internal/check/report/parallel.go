package report

import (
	"io"
	"runtime"
	"slices"
)

// writeInOrder encodes the items on every core, and writes them in their order.
// Only a few batches are in memory at a time.
func writeInOrder[T any](out io.Writer, items []T, encode func(text []byte, item T) ([]byte, error)) error {
	const batchSize = 64
	type encoded struct {
		text []byte
		err  error
	}
	pending := make(chan chan encoded, 2*runtime.GOMAXPROCS(0))
	start := func(batch []T) {
		done := make(chan encoded, 1)
		pending <- done
		go func() {
			var all encoded
			for _, item := range batch {
				if all.err == nil {
					all.text, all.err = encode(all.text, item)
				}
			}
			done <- all
		}()
	}
	go func() {
		defer close(pending)
		for batch := range slices.Chunk(items, batchSize) {
			start(batch)
		}
	}()
	var err error
	for done := range pending {
		batch := <-done
		if err == nil {
			err = batch.err
		}
		if err == nil {
			_, err = out.Write(batch.text)
		}
	}
	return err
}
