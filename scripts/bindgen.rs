//! The part of `wasm-bindgen` that a build uses. It leaves out the test runner's web server, client and TLS.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().collect();
    let has = |flag: &str| args.iter().any(|arg| arg == flag);
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(&args[1])
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(has("--remove-name-section"))
        .remove_producers_section(has("--remove-producers-section"))
        .generate("pkg")?;
    Ok(())
}
