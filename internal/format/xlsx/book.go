package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/format/filetype"
)

// maxSmallPart bounds the parts that are decoded whole, such as the styles.
const maxSmallPart = 64 << 20

// book is an open workbook with one of its sheets chosen.
type book struct {
	// parts has the archive's members by their names in lower case.
	parts map[string]*zip.File
	// sheet is the chosen sheet's name, and sheetPart that of its member. Others names the other visible sheets.
	sheet, sheetPart string
	others           []string
	dates            dateSystem
	// uncalculated says that the workbook asks to be calculated when it is opened.
	uncalculated bool
	styles       []numberFormat
	shared       *sharedTexts
}

type workbookPart struct {
	Version struct {
		Program string `xml:"appName,attr"`
	} `xml:"fileVersion"`
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

// link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func damaged(cause error) error {
	return fmt.Errorf("the workbook is damaged or cut short: %w", cmp.Or(cause, io.ErrUnexpectedEOF))
}

var errOtherFormat = errors.New("it is not an .xlsx workbook; save a workbook that is .xls, .xlsb or .ods, or has a password, as plain .xlsx first")

// openBook chooses the named sheet, or the first visible one. Unless it fails, the book's shared texts must be closed.
func openBook(file io.ReaderAt, size int64, sheet string, space *spill.Space) (*book, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, notAnArchive(file, err)
	}
	b := &book{parts: map[string]*zip.File{}, shared: newSharedTexts(space)}
	for _, member := range archive.File {
		b.parts[strings.ToLower(strings.ReplaceAll(member.Name, `\`, "/"))] = member
	}
	if b.parts["_rels/.rels"] == nil {
		return nil, errOtherFormat
	}
	links, err := b.linksOf("")
	if err != nil {
		return nil, err
	}
	main := targetOf(links, "officeDocument")
	if path.Ext(main) != ".xml" {
		return nil, errOtherFormat
	}
	var workbook workbookPart
	if err := b.decode(main, &workbook); err != nil {
		return nil, err
	}
	if workbook.Properties.Date1904 {
		b.dates = from1904
	} else if workbook.Version.Program == "Calc" {
		b.dates = from1900WithoutLeapDay
	}
	b.uncalculated = workbook.Calculation.OnLoad
	if links, err = b.linksOf(main); err != nil {
		return nil, err
	}
	if err := b.choose(&workbook, links, sheet); err != nil {
		return nil, err
	}
	if err := b.readStyles(targetOf(links, "styles")); err != nil {
		return nil, err
	}
	if err := b.readShared(targetOf(links, "sharedStrings")); err != nil {
		b.shared.close()
		return nil, err
	}
	return b, nil
}

func notAnArchive(file io.ReaderAt, cause error) error {
	var head [4]byte
	_, err := file.ReadAt(head[:], 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case string(head[:]) == "PK\x03\x04":
		return damaged(cause)
	case string(head[:]) == "\xd0\xcf\x11\xe0":
		return errOtherFormat
	}
	return filetype.Mismatch(file, "an .xlsx workbook")
}

func (b *book) choose(workbook *workbookPart, links []link, wanted string) error {
	var names []string
	for _, sheet := range workbook.Sheets {
		at := slices.IndexFunc(links, func(l link) bool { return l.ID == sheet.ID })
		if at < 0 || path.Base(links[at].Type) != "worksheet" {
			continue
		}
		names = append(names, sheet.Name)
		visible := sheet.State == "" || sheet.State == "visible"
		if b.sheetPart == "" && (wanted == "" && visible || strings.EqualFold(sheet.Name, wanted)) {
			b.sheet, b.sheetPart = sheet.Name, links[at].Target
		} else if visible {
			b.others = append(b.others, sheet.Name)
		}
	}
	switch {
	case b.sheetPart != "":
		return nil
	case len(names) == 0:
		return errors.New("it has no sheet of cells")
	case wanted == "":
		return fmt.Errorf("all sheets are hidden; set `sheet` to one of %q", names)
	}
	return fmt.Errorf("there is no sheet %q; set `sheet` to one of %q", wanted, names)
}

// open needs no closing, as nothing but memory is held.
func (b *book) open(part string) (io.Reader, error) {
	member := b.parts[strings.ToLower(part)]
	if member == nil {
		return nil, damaged(fmt.Errorf("it lacks %s", part))
	}
	content, err := member.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

func (b *book) decode(part string, into any) error {
	content, err := b.open(part)
	if err != nil {
		return err
	}
	// Reading to the end has the checksum tested.
	text, err := io.ReadAll(io.LimitReader(content, maxSmallPart))
	if err == nil {
		err = xml.Unmarshal(text, into)
	}
	if err != nil {
		return damaged(fmt.Errorf("%s: %w", part, err))
	}
	return nil
}

// linksOf returns the links of a part, or of the archive for "", with targets that are members' names.
func (b *book) linksOf(part string) ([]link, error) {
	folder, name := path.Split(part)
	var list struct {
		Links []link `xml:"Relationship"`
	}
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	for i, l := range list.Links {
		target, absolute := strings.CutPrefix(l.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		list.Links[i].Target = target
	}
	return list.Links, err
}

func targetOf(links []link, kind string) string {
	for _, l := range links {
		if path.Base(l.Type) == kind {
			return l.Target
		}
	}
	return ""
}
