package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"
)

var (
	//go:embed assets/report.js
	runScript []byte
	//go:embed assets/report.css
	runStyle []byte
	//go:embed assets/sweep.js
	sweepScript []byte
	//go:embed assets/sweep.css
	sweepStyle []byte
)

// The page's security policy lets only its own script run, and lets it load nothing.
const page = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-%s'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Cutthrough report</title>
<style>%s</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">%s</script>
<script>%s</script>
</body>
</html>
`

// WriteSweepHTML writes a sweep's page around the data that package sweeppage prepares.
func WriteSweepHTML(w io.Writer, data any) error {
	return writePage(w, sweepScript, sweepStyle, data)
}

func writePage(w io.Writer, script, style []byte, data any) error {
	// Marshal escapes <, > and &, so no text of a user's can end the element.
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	code := bytes.TrimSpace(script)
	hash := sha256.Sum256(code)
	_, err = fmt.Fprintf(w, page, base64.StdEncoding.EncodeToString(hash[:]), style, text, code)
	return err
}

// Version returns the version of Cutthrough.
func Version() string {
	const module = "github.com/cutthrough-sim/cutthrough"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
