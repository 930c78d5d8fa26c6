// Package replay tests Rollcall on recordings of the real Config Sync, Flux and
// Argo CD. The engine, the mirrors and the plugin's gate run in memory on fake
// time, so minutes pass in milliseconds. The right outcomes are model-labelled.
//
// A recording has the tool's own objects, and the groups that a Rollcall wrote
// beside it. Those groups only tell what the members did, and what was stored
// before the recording began.
package replay
