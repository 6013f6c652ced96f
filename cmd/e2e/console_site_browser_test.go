//go:build external

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// consoleTab is a tab of a Chromium of its own. A policy violation or an uncaught exception fails the test.
type consoleTab struct {
	t   testing.TB
	ctx context.Context
}

func consoleBrowser(t testing.TB) consoleTab {
	t.Helper()
	profile := harness.Must(os.MkdirTemp("", "chromium"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(profile) }) // The browser's last helpers may still be writing.
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"), chromedp.UserDataDir(profile), chromedp.WSURLReadTimeout(harness.Patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	for flag := range strings.FieldsSeq(`headless hide-scrollbars disable-gpu disable-quic no-first-run disable-background-networking
		disable-component-update disable-sync disable-dev-shm-usage no-proxy-server`) {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	var faults harness.Output
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(func(event any) {
		if entry, ok := event.(*log.EventEntryAdded); ok && entry.Entry.Source == "security" {
			fmt.Fprintln(&faults, entry.Entry.Text)
		} else if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			fmt.Fprintln(&faults, thrown.ExceptionDetails)
		}
	}))
	t.Cleanup(func() {
		closeTab()
		if faults.String() != "" {
			t.Errorf("the browser reported:\n%s", faults.String())
		}
	})
	harness.Check(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	return consoleTab{t, ctx}
}

func consoleRun[T any](tab consoleTab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, harness.Patience)
	defer cancel()
	return harness.Must(chromedp.Run(ctx, action))(tab.t)
}

func (tab consoleTab) do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	consoleRun(tab, chromedp.Steps(actions...))
}

// open is as if the address were typed. It does not wait for the page, which may itself move on, as a link that signs in does.
func (tab consoleTab) open(address string) {
	tab.t.Helper()
	tab.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		return errorOf(chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: address}))
	}))
}

// until waits for a JavaScript condition on a page that has loaded, through any navigation.
func (tab consoleTab) until(condition string) {
	tab.t.Helper()
	harness.Eventually(tab.t, condition, func() bool {
		holds, _ := chromedp.Run(tab.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+condition+`)`))
		return holds
	})
}

// await waits until the first element that matches shows the text.
func (tab consoleTab) await(selector, text string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("document.querySelector(%q).innerText.includes(%q)", selector, text))
}

func (tab consoleTab) text(selector string) string {
	tab.t.Helper()
	return consoleRun(tab, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q).innerText", selector)))
}

// press types text, and keys such as kb.Enter.
func (tab consoleTab) press(keys string) {
	tab.t.Helper()
	tab.do(chromedp.KeyEvent(keys))
}

// tabTo presses Tab until an element that matches has the focus.
func (tab consoleTab) tabTo(selector string) {
	tab.t.Helper()
	for range 200 {
		if consoleRun(tab, chromedp.Evaluate[bool](fmt.Sprintf("document.activeElement.matches(%q)", selector))) {
			return
		}
		tab.press(kb.Tab)
	}
	tab.t.Fatalf("the Tab key does not reach %s", selector)
}

// look fails if the page is wider than a phone or a desktop. If SCREENSHOTS names a folder, it saves a picture of
// each there, and one in the dark.
func (tab consoleTab) look(name string) {
	tab.t.Helper()
	for _, view := range []struct {
		name, scheme string
		width        int64
	}{{"phone", "light", 390}, {"dark", "dark", 1280}, {"desktop", "light", 1280}} {
		tab.do(chromedp.EmulateViewport(view.width, 800), chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}
			_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
			return err
		}))
		if width := consoleRun(tab, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")); width > view.width {
			tab.t.Errorf("%s is %d pixels wide on a screen of %d", name, width, view.width)
		}
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			picture := consoleRun(tab, chromedp.FullScreenshot(100))
			harness.Check(tab.t, os.WriteFile(filepath.Join(folder, name+"-"+view.name+".png"), picture, 0o600))
		}
	}
}
