//! A shop whose prices come from a script. Run it with `cargo run -p hako-embed --example shop`.

use std::time::Duration;

use hako_embed::{Builder, Error, Value};

const RULES: &str = r#"
function total(basket) {
  local sum = 0
  for item in basket { sum += price_of(item) }
  return sum > 500 ? sum - 50 : sum
}
function spin() { loop(true) {} }
"#;

fn main() -> Result<(), Error> {
    let mut rules = Builder::new()
        .memory_limit(16 << 20)
        .function("price_of", |args| match args.first().and_then(Value::as_str) {
            Some("tea") => Ok(400.into()),
            Some("cake") => Ok(250.into()),
            other => Err(format!("we do not sell {other:?}")),
        })
        .load_text(RULES)?;

    let basket = [vec!["tea", "cake"].into()];
    assert_eq!(rules.call("total", &basket)?, Value::Int(600));
    println!("{}", rules.call("total", &[vec!["soup"].into()]).unwrap_err());

    rules.edit([("main.hako", RULES.replace("sum - 50", "sum - 100"))])?;
    assert_eq!(rules.call("total", &basket)?, Value::Int(550));

    let stopper = rules.stopper();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        stopper.stop();
    });
    assert_eq!(rules.call("spin", &[]), Err(Error::Stopped));
    Ok(())
}

#[test]
fn the_example_runs() {
    main().unwrap();
}
