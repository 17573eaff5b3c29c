#if defined(SHADOWS_SCREEN)
#define SHADOW_COORDS(index) float4 _ShadowCoord : TEXCOORD##index;
#define TRANSFER_SHADOW(o) o._ShadowCoord = float4(mul(UNITY_MATRIX_M, v.vertex).xyz, o.pos.w);
#define SHADOW_ATTENUATION(i) TestShadow(i._ShadowCoord.xyz)
#elif !defined(SHADOWS_DEPTH)  // with that, Unity has them only for a spot light
#define SHADOW_COORDS(index)
#define TRANSFER_SHADOW(o)
#define SHADOW_ATTENUATION(i) 1.0
#endif
