//! The built-in methods, as an enum for each kind of receiver. Those of integers and floats come from their tables in
//! [`methods`](super::methods).
//!
//! A twin names its variant and lowering matches every variant, so a method cannot be on the host alone.

/// An enum with a variant for each method: `CountOnes` for `count_ones`.
macro_rules! method_enum {
    ($enum:ident: $($name:ident)*) => { pastey::paste! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::enum_variant_names, reason = "they are the methods' names")]
        pub enum $enum { $([<$name:camel>],)* }

        impl $enum {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::[<$name:camel>]),)*
                    _ => None,
                }
            }
        }
    }};
}
pub(crate) use method_enum;

method_enum! { ThreadMethod:
    index x y z local_index local_x local_y local_z group_index group_x group_y group_z lane subgroup_index
    group_size group_size_x group_size_y group_size_z group_count group_count_x group_count_y group_count_z
    grid_size grid_size_x grid_size_y grid_size_z barrier fence shared shared_uninit scratch
}

method_enum! { SubgroupMethod:
    subgroup_shuffle subgroup_shuffle_xor subgroup_shuffle_up subgroup_shuffle_down subgroup_ballot subgroup_match
    subgroup_any subgroup_all subgroup_sum subgroup_min subgroup_max subgroup_inclusive_sum subgroup_exclusive_sum
}

method_enum! { CopyMethod: copy_async copy_async_unchecked await_copies }

method_enum! { MatrixMethod: dot4 swizzle subgroup_matmul subgroup_matmul_swizzled subgroup_matmul_position }

method_enum! { GroupMatmulMethod: group_matmul await_matmuls }

method_enum! { AtomicMethod:
    load store swap compare_exchange fetch_add fetch_sub fetch_min fetch_max fetch_and fetch_or fetch_xor
}

method_enum! { SliceMethod:
    len is_empty get get_mut first last iter iter_mut split_at split_at_mut swap fill copy_from_slice
    chunks chunks_mut chunks_exact chunks_exact_mut windows contains reverse binary_search binary_search_by partition_point
    get_unchecked get_unchecked_mut load_wide load_wide_unchecked store_wide store_wide_unchecked
}

method_enum! { EnumMethod:
    is_some is_none is_ok is_err is_some_and is_ok_and is_none_or ok err ok_or or or_else xor and and_then filter zip flatten
    copied cloned as_ref as_mut take replace map map_err map_or map_or_else
    unwrap unwrap_or unwrap_or_else unwrap_or_default expect
}

method_enum! { OrderingMethod: is_lt is_le is_eq is_ne is_ge is_gt reverse then then_with }

method_enum! { BoolMethod: then then_some }

method_enum! { RangeMethod: contains is_empty }

method_enum! { AdaptorMethod:
    into_iter by_ref rev enumerate copied cloned step_by skip take zip map filter filter_map take_while skip_while
}

method_enum! { ConsumerMethod:
    next next_back len sum product fold reduce count last for_each any all find find_map position
    min max min_by max_by min_by_key max_by_key
}

method_enum! { Function: swap replace take from_fn }

method_enum! { ScalarMethod:
    min max clamp wrapping_add wrapping_sub wrapping_mul mul_add sin_cos
    cast from into try_from try_into from_f32 to_f32 to_f64 from_bits to_bits cmp partial_cmp total_cmp
    to_le_bytes to_ne_bytes to_be_bytes from_le_bytes from_ne_bytes from_be_bytes
}

method_enum! { ComponentMethod: components assembled component component_mut }
