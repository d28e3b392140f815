//! MIT Kerberos through its GSS-API (RFC 2744), so that the site's `krb5.conf` and every kind of ticket cache work.
//!
//! The library is loaded on first use: a gateway without Kerberos needs it neither to build nor to run.
//! Each `unsafe` call passes pointers to locals that outlive it, and handles that the library made and nothing has freed.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use libloading::Library;

const LIBRARY: &str = "libgssapi_krb5.so.2";
const PRINCIPAL_NAME: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01";
const INITIATE: c_int = 1;
/// Mutual authentication, replay and sequence checks, privacy and integrity. No delegation.
const FLAGS: u32 = 2 | 4 | 8 | 16 | 32;
const COMPLETE: u32 = 0;
const CONTINUE_NEEDED: u32 = 1;

type Handle = *mut c_void;

#[repr(C)]
struct Buffer<'a> {
    length: usize,
    bytes: *const u8,
    source: PhantomData<&'a [u8]>,
}

#[repr(C)]
struct Counted<T> {
    count: u32,
    first: *const T,
}

type Oid = Counted<u8>;
type Store = Counted<[*const c_char; 2]>;

#[repr(C)]
struct OidSet {
    count: usize,
    first: *const Oid,
}

/// Every function takes the place for the mechanism's own status first, and returns the general one.
macro_rules! functions {
    ($($name:ident($($argument:ty),*);)*) => {
        struct Api {
            $($name: unsafe extern "C" fn(*mut u32, $($argument),*) -> u32,)*
            _library: Library,
        }

        fn load() -> Result<Api, libloading::Error> {
            unsafe {
                let library = Library::new(LIBRARY)?;
                Ok(Api { $($name: *library.get(stringify!($name))?,)* _library: library })
            }
        }
    };
}

functions! {
    gss_import_name(*const Buffer, *const Oid, *mut Handle);
    gss_display_name(Handle, *mut Buffer, *mut *const Oid);
    gss_acquire_cred_from(Handle, u32, *const OidSet, c_int, *const Store, *mut Handle, *mut Handle, *mut u32);
    gss_inquire_cred(Handle, *mut Handle, *mut u32, *mut c_int, *mut Handle);
    gss_init_sec_context(
        Handle, *mut Handle, Handle, *const Oid, u32, u32, Handle, *const Buffer, *mut Handle, *mut Buffer, *mut u32, *mut u32
    );
    gss_wrap(Handle, c_int, u32, *const Buffer, *mut c_int, *mut Buffer);
    gss_unwrap(Handle, *const Buffer, *mut Buffer, *mut c_int, *mut u32);
    gss_display_status(u32, c_int, *const Oid, *mut u32, *mut Buffer);
    gss_release_buffer(*mut Buffer);
    gss_release_name(*mut Handle);
    gss_release_cred(*mut Handle);
    gss_delete_sec_context(*mut Handle, *mut Buffer);
}

static API: LazyLock<Result<Api, libloading::Error>> = LazyLock::new(load);

fn api() -> Result<&'static Api> {
    API.as_ref().map_err(|_| anyhow!("{LIBRARY} is missing (Debian: libgssapi-krb5-2; Red Hat: krb5-libs)"))
}

/// Gives the general status if it is one of success, and else the library's words.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        api().and_then(|api| {
            let mut minor = 0;
            match unsafe { (api.$name)(&mut minor, $($argument),*) } {
                major @ (COMPLETE | CONTINUE_NEEDED) => Ok(major),
                major => Err(anyhow!(words(api, major, minor))),
            }
        })
    };
}

fn words(api: &Api, major: u32, minor: u32) -> String {
    let (status, kind) = if minor == 0 { (major, 1) } else { (minor, 2) };
    let mut text = Output::new();
    unsafe { (api.gss_display_status)(&mut 0, status, kind, null(), &mut 0, &mut text.0) };
    String::from_utf8_lossy(&text.to_vec()).trim_end_matches('\0').to_owned()
}

impl<'a> Buffer<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        Self { length: bytes.len(), bytes: bytes.as_ptr(), source: PhantomData }
    }
}

impl<T> Counted<T> {
    fn of(items: &[T]) -> Self {
        Self { count: items.len() as u32, first: items.as_ptr() }
    }
}

/// A buffer that the library fills.
struct Output(Buffer<'static>);

impl Output {
    fn new() -> Self {
        Self(Buffer { length: 0, bytes: null(), source: PhantomData })
    }

    fn to_vec(&self) -> Vec<u8> {
        let Buffer { bytes, length, .. } = self.0;
        if bytes.is_null() { Vec::new() } else { unsafe { std::slice::from_raw_parts(bytes, length) }.to_vec() }
    }
}

struct Name(Handle);

impl Name {
    fn of(principal: &str) -> Result<Self> {
        let mut name = Self(null_mut());
        call!(gss_import_name(&Buffer::of(principal.as_bytes()), &Oid::of(PRINCIPAL_NAME), &mut name.0))?;
        Ok(name)
    }
}

#[derive(Clone, Copy)]
pub enum Mechanism {
    Kerberos,
    /// Kerberos in the wrapping that HTTP's `Negotiate` asks for.
    Spnego,
}

impl Mechanism {
    fn oid(self) -> Oid {
        Oid::of(match self {
            Self::Kerberos => b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02",
            Self::Spnego => b"\x2b\x06\x01\x05\x05\x02",
        })
    }
}

pub struct Credential(Handle);

impl Credential {
    /// With a keytab, this also fetches tickets into the cache, if it has none or they are half spent.
    pub fn acquire(
        principal: Option<&str>,
        keytab: Option<&str>,
        cache: Option<&str>,
        mechanism: Mechanism,
    ) -> Result<Self> {
        let name = principal.map_or(Ok(Name(null_mut())), Name::of)?;
        let (keytab, cache) = (keytab.map(CString::new).transpose()?, cache.map(CString::new).transpose()?);
        let places = [(c"client_keytab", &keytab), (c"ccache", &cache)];
        let places: Vec<_> =
            places.iter().filter_map(|(key, value)| Some([key.as_ptr(), value.as_ref()?.as_ptr()])).collect();
        let store = Store::of(&places);
        let store = if places.is_empty() { null() } else { &raw const store };
        let acquire = |mechanism: Mechanism| {
            let (mut credential, oid) = (Self(null_mut()), mechanism.oid());
            let mechanisms = OidSet { count: 1, first: &oid };
            // Only when asked how long they last does the library look for the tickets now.
            call!(gss_acquire_cred_from(
                name.0,
                0,
                &mechanisms,
                INITIATE,
                store,
                &mut credential.0,
                null_mut(),
                &mut 0
            ))?;
            Ok(credential)
        };
        match mechanism {
            Mechanism::Kerberos => acquire(mechanism),
            // SPNEGO would not say what is wrong.
            Mechanism::Spnego => acquire(Mechanism::Kerberos).and_then(|_| acquire(mechanism)),
        }
    }

    /// Its principal, and how long it lasts.
    pub fn describe(&self) -> Result<(String, Duration)> {
        let (mut name, mut text, mut seconds) = (Name(null_mut()), Output::new(), 0);
        call!(gss_inquire_cred(self.0, &mut name.0, &mut seconds, null_mut(), null_mut()))?;
        call!(gss_display_name(name.0, &mut text.0, null_mut()))?;
        Ok((String::from_utf8(text.to_vec())?, Duration::from_secs(seconds.into())))
    }
}

pub struct Context {
    handle: Handle,
    credential: Credential,
    service: Name,
    mechanism: Mechanism,
}

// The library's handles belong to no thread, and every method takes `&mut self`.
unsafe impl Send for Context {}
unsafe impl Sync for Context {}

impl Context {
    /// Returns it with the token for the server. This may wait for the KDC.
    pub fn start(credential: Credential, service: &str, mechanism: Mechanism) -> Result<(Self, Vec<u8>)> {
        let mut context = Self { handle: null_mut(), credential, service: Name::of(service)?, mechanism };
        let (_, token) = context.step(&[])?;
        Ok((context, token))
    }

    /// Checks the server's proof of who it is.
    pub fn finish(&mut self, proof: &[u8]) -> Result<Vec<u8>> {
        match self.step(proof) {
            Ok((COMPLETE, token)) => Ok(token),
            Ok(_) => bail!("it has not proved to be the principal of the URL"),
            Err(error) => bail!("it has not proved to be the principal of the URL: {error}"),
        }
    }

    pub fn wrap(&mut self, message: &[u8], encrypts: bool) -> Result<Vec<u8>> {
        let (mut token, mut is_encrypted) = (Output::new(), 0);
        call!(gss_wrap(self.handle, encrypts.into(), 0, &Buffer::of(message), &mut is_encrypted, &mut token.0))?;
        ensure!(is_encrypted != 0 || !encrypts, "Kerberos cannot encrypt the call");
        Ok(token.to_vec())
    }

    pub fn unwrap(&mut self, token: &[u8], encrypts: bool) -> Result<Vec<u8>> {
        let (mut message, mut is_encrypted) = (Output::new(), 0);
        call!(gss_unwrap(self.handle, &Buffer::of(token), &mut message.0, &mut is_encrypted, null_mut()))
            .map_err(|error| anyhow!("its answer fails Kerberos's check: {error}"))?;
        ensure!(is_encrypted != 0 || !encrypts, "its answer is not encrypted");
        Ok(message.to_vec())
    }

    fn step(&mut self, input: &[u8]) -> Result<(u32, Vec<u8>)> {
        let (mut token, oid, none) = (Output::new(), self.mechanism.oid(), null_mut());
        let (credential, service, input) = (self.credential.0, self.service.0, Buffer::of(input));
        let status = call!(gss_init_sec_context(
            credential,
            &mut self.handle,
            service,
            &oid,
            FLAGS,
            0,
            none,
            &input,
            null_mut(),
            &mut token.0,
            null_mut(),
            null_mut()
        ))?;
        Ok((status, token.to_vec()))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let _ = call!(gss_release_buffer(&mut self.0));
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        let _ = call!(gss_release_name(&mut self.0));
    }
}

impl Drop for Credential {
    fn drop(&mut self) {
        let _ = call!(gss_release_cred(&mut self.0));
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = call!(gss_delete_sec_context(&mut self.handle, null_mut()));
    }
}
