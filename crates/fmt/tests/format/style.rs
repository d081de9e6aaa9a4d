//! What the style looks like.

use expect_test::{Expect, expect};
use hako_fmt::{FormatError, format};

#[track_caller]
fn check(text: &str, expected: Expect) {
    let formatted = format(text).unwrap();
    expected.assert_eq(&formatted);
    assert_eq!(format(&formatted), Ok(formatted));
}

#[test]
fn spaces_within_a_line() {
    check(
        r#"using  a . b-c  as  C
        @rune Hint ( inline )
        box  P < T >from Q{ x : Array < Array<T> > [ ]=[ 1,-2 ] }
        enum E{A B( T ) C{f:T g:T}}
        @ m=%{"a"=>{k:! x,l:{ }}}
        for i in 0 .. n{print ( a ?. b [ i ]??- - 1 , c?1:2,f ( ) ? )}
        loop (i<n){i+=1 g=fn (a){not(a)}}
        loop(a)&&b{match E :: A{A=>1 _=>-1}}"#,
        expect![[r#"
            using a.b-c as C
            @rune Hint(inline)
            box P<T> from Q { x: Array<Array<T>>[] = [1, -2] }
            enum E { A, B(T), C { f: T, g: T } }
            @m = %{ "a" => { k: !x, l: {} } }
            for i in 0..n { print(a?.b[i] ?? - -1, c ? 1 : 2, f()?) }
            loop(i < n) { i += 1; g = fn(a) { not (a) } }
            loop (a) && b { match E::A { A => 1, _ => -1 } }
        "#]],
    );
}

#[test]
fn records_guards_and_contracts() {
    check(
        r#"record  P<T>{x:T y:T}
        record Q
        {
        a:T invariant a>0
        }
        brand B :i64;type A=P<B>
        static  const T:u16[ ]=[1<<2]
        box X{
        delegate a exposes{m n as k}
        transition E::A->E::B by m
        get p:T=>1
        m()
        requires a
        uses b,c
        {
        guard let Some( P{x:1,y} )=f()
        else{return}
        loop x in xs{p=P{x:1,y:2}with{x:3}}
        p=P{
        x:1
        y:check "n"{"a":1 2}
        }
        return check{
        "a":1;-2
        }
        }
        }"#,
        expect![[r#"
            record P<T> { x: T, y: T }
            record Q {
              a: T
              invariant a > 0
            }
            brand B: i64
            type A = P<B>
            static const T: u16[] = [1 << 2]
            box X {
              delegate a exposes { m, n as k }
              transition E::A -> E::B by m
              get p: T => 1
              m()
                requires a
                uses b, c {
                guard let Some(P { x: 1, y }) = f() else { return }
                loop x in xs { p = P { x: 1, y: 2 } with { x: 3 } }
                p = P {
                  x: 1
                  y: check "n" { "a": 1, 2 }
                }
                return check {
                  "a": 1;
                  -2
                }
              }
            }
        "#]],
    );
}

#[test]
fn bodies_and_statements() {
    check(
        "\n\nfunction f(a)\n{\n\n\ta=1;b=2;\n\n\n\nif a&&\nb { x()\n}\nelse\nif c {\n}\nelse { y();z(); }\n\n}\ncatch(e){\nreturn}",
        expect![[r#"
            function f(a) {
              a = 1
              b = 2

              if a &&
                b {
                x()
              } else if c {} else { y(); z() }
            } catch (e) {
              return
            }
        "#]],
    );
}

#[test]
fn lists_and_chains_break_where_the_author_broke_them() {
    check(
        "f(\n1, 2,\n3)\ng(1,\n[2,\n3], fn() {\nx\n})\nlocal y = a\n.b(fn() {\nc })\n.d() +\n1\nm = { a: 1\n, b: 2\n}",
        expect![[r#"
            f(
              1, 2,
              3
            )
            g(1,
              [2,
                3], fn() {
                  x
                })
            local y = a
              .b(fn() {
                c
              })
              .d() +
              1
            m = {
              a: 1, b: 2
            }
        "#]],
    );
}

#[test]
fn comments() {
    check(
        "#!/usr/bin/env hako\nbox A {// why\n      /**\n       * Doc.\n       */\nf(/*none*/){\na=1 // one\nlonger=2    # two\n\n// last\n}\n}\nif a {}// no\nelse {/* empty */}\n// end",
        expect![[r#"
            #!/usr/bin/env hako
            box A { // why
              /**
               * Doc.
               */
              f(/*none*/) {
                a = 1      // one
                longer = 2 # two

                // last
              }
            }
            if a {} // no
            else { /* empty */ }
            // end
        "#]],
    );
}

#[test]
fn line_breaks_and_semicolons_that_matter_stay() {
    check(
        "a = b;\n-c\nd = e\n-f\ng\n(h)\nif i?\n{ return\nj }\nk(l)\n{ m }\ns = 'x  \n    y'",
        expect![[r#"
            a = b;
            -c
            d = e
              - f
            g
            (h)
            if i?
            {
              return
              j
            }
            k(l)
            { m }
            s = 'x  
                y'
        "#]],
    );
}

#[test]
fn the_line_ending_is_kept() {
    assert_eq!(format("\u{feff}a=1 // c\r\nb=2\n").unwrap(), "a = 1 // c\r\nb = 2\r\n");
    assert_eq!(format(" \n;\n").unwrap(), "");
    assert_eq!(format("box B {\nweak;\nother;\n}").unwrap(), "box B {\n  weak;\n  other\n}\n");
}

#[test]
fn a_syntax_error_is_refused() {
    assert!(matches!(format("x = (1"), Err(FormatError::Syntax(_))));
}

#[test]
fn an_empty_block_stays_apart_from_an_empty_map() {
    assert_eq!(format("x = [{ ;\n}, { }]").unwrap(), "x = [{;}, {}]\n");
}
