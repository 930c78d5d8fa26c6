// Package compat checks this checkout against the record of the latest
// release, in testdata/release. With -record=CHECKOUT the same tests run that
// checkout's binaries and write the record instead. See docs/compatibility.md.
package compat
