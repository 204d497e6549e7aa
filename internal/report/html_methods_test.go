package report

import (
	"reflect"
	"regexp"
	"testing"
)

// A method in the template fails only once its branch runs, which may be in no other test.
func TestTheTemplateNamesNoMethod(t *testing.T) {
	owners, seen := map[string]reflect.Type{}, map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(of reflect.Type) {
		if seen[of] {
			return
		}
		seen[of] = true
		for method := range reflect.PointerTo(of).Methods() {
			owners[method.Name] = of
		}
		switch of.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(of.Elem())
		case reflect.Struct:
			for field := range of.Fields() {
				// The template takes no time apart, and times have methods of many names.
				if (field.IsExported() || field.Anonymous) && field.Type.PkgPath() != "time" {
					visit(field.Type)
				}
			}
		}
	}
	visit(reflect.TypeFor[htmlPage]())
	if owners["More"] == nil {
		t.Fatal("the page's methods were not found")
	}
	// The template means other types' fields of these names.
	for _, name := range []string{"Top", "Message", "Summary"} {
		delete(owners, name)
	}
	for _, use := range regexp.MustCompile(`\.([A-Z]\w*)`).FindAllStringSubmatch(htmlSource, -1) {
		if owner := owners[use[1]]; owner != nil {
			t.Errorf("%s is a method of %s: give htmlTemplate a function for it", use[0], owner)
		}
	}
}
