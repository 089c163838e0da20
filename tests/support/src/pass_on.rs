//! Backend methods that only call those of the backend in a field.

#[macro_export]
macro_rules! pass_on {
    ($field:ident: $(fn $method:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {$(
        fn $method(&self, $($argument: $type),*) $(-> $output)? {
            self.$field.$method($($argument),*)
        }
    )*};
    ($field:ident: unsafe $(fn $method:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {$(
        unsafe fn $method(&self, $($argument: $type),*) $(-> $output)? {
            // SAFETY: the caller's promise.
            unsafe { self.$field.$method($($argument),*) }
        }
    )*};
}
