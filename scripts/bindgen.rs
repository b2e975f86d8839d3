//! The part of `wasm-bindgen` that a build uses. It leaves out the test runner's web server, client and TLS.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().collect();
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(&args[1])
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .generate("pkg")?;
    Ok(())
}
