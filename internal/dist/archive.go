package dist

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Archive zips a built plugin as Grafana expects it, in one directory named for the plugin,
// and writes a checksum beside the zip, in the form that sha256sum checks.
func Archive(built fs.FS, zipFile string) error {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	err := fs.WalkDir(built, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return add(archive, built, name)
	})
	if err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	if err := os.WriteFile(zipFile, content.Bytes(), 0o644); err != nil {
		return err
	}
	checksum := fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(content.Bytes()), filepath.Base(zipFile))
	return os.WriteFile(zipFile+".sha256", checksum, 0o644)
}

func add(archive *zip.Writer, built fs.FS, name string) error {
	info, err := fs.Stat(built, name)
	if err != nil {
		return err
	}
	content, err := fs.ReadFile(built, name)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: path.Join(PluginID, name), Method: zip.Deflate, Modified: info.ModTime()}
	// Modes come from names, since a build on Windows has none to copy.
	header.SetMode(0o644)
	if strings.HasPrefix(name, "gpx_") {
		header.SetMode(0o755)
	}
	file, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return err
}
