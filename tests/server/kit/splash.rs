//! Verifying and previewing splashes on a server.

use palomino_client::{ErrorCode, WriteOptions};
use palomino_testkit::control::Fault;
use palomino_testkit::splash::{Case, cases, preview, verify};
use palomino_testkit::{TestServer, Transcript};
use proptest::prelude::*;

#[test]
fn our_server_passes_and_is_left_as_it_was() {
    let server = TestServer::start().unwrap();
    let (client, mut passed) = (server.client().unwrap(), 0);
    assert!(verify(&client, 100, 1, |count| passed = count).unwrap().is_none());
    assert_eq!((passed, client.databases().unwrap().len()), (100, 2));
}

#[test]
fn a_failure_shrinks_to_a_transcript_that_only_the_faulty_server_fails() {
    let server = TestServer::start().unwrap();
    let fault = Fault::on("/cell/replace").param("splash", "3").times(0).error(ErrorCode::Internal);
    server.control().inject(fault).unwrap();
    let failure = verify(&server.client().unwrap(), 1000, 1, |_| {}).unwrap().unwrap();
    let Case { cube, call } = &failure.case;
    assert_eq!((cube.dimensions().len(), cube.dimensions()[0].size()), (1, 1), "{cube:?}");
    assert!(cube.cells().is_empty() && call.locked.is_empty(), "{cube:?} {call:?}");

    let transcript = Transcript::parse(&failure.transcript).unwrap();
    assert_eq!(transcript.replay(server.address()).unwrap().len(), 1);
    server.control().clear_faults();
    assert!(transcript.replay(server.address()).unwrap().is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_preview_gives_the_models_cells_and_writes_nothing(Case { cube, mut call } in cases()) {
        call.writes.truncate(1);
        let server = TestServer::start().unwrap();
        let remote = cube.create_in(&server.client().unwrap().create_database("D").unwrap()).unwrap();
        let (before, (path, value)) = (server.server().model(), &call.writes[0]);
        let options = WriteOptions { splash: call.splash, add: call.add, locked: call.locked.clone(), ..WriteOptions::default() };
        let found = preview(&remote, &remote.elements().unwrap(), (path, value.to_f64()), &options, usize::MAX);
        prop_assert!(std::sync::Arc::ptr_eq(&before, &server.server().model()));
        let wanted = cube.apply(&call);
        prop_assert_eq!(found.as_ref().err().and_then(palomino_client::Error::code), wanted.as_ref().err().copied());
        if let (Ok(found), Ok(wanted)) = (found, wanted) {
            let (mut cells, wanted, weights) = (cube.cells(), wanted.cells(), cube.area(path));
            for cell in found.cells {
                let path: Vec<u32> = cell.names.iter().map(|name| name[1..].parse().unwrap()).collect();
                prop_assert!((cell.weight - weights[&path]).abs() < 1e-9);
                prop_assert_eq!(cells.insert(path, cell.new.unwrap_or(0.0)), cell.old);
            }
            for path in cells.keys().chain(wanted.keys()) {
                let [got, wanted] = [&cells, &wanted].map(|cells| cells.get(path).copied().unwrap_or(0.0));
                prop_assert!((got - wanted).abs() <= 1e-7 * wanted.abs().max(1.0), "{got} is not {wanted}");
            }
        }
    }
}
