import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from l2pg.encoders.graph import outlier_products, scale_by_token, unfuse_layer_norms
from l2pg.encoders.runtime import onnxruntime

RANDOM = np.random.default_rng(0)


def model_of(node, **weights):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 4, 16]) for name in "xy")
    arrays = [numpy_helper.from_array(w.astype(np.float32), name) for name, w in weights.items()]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph([node], "test", [x], [y], arrays)
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def run(source, tokens):
    session = onnxruntime.InferenceSession(source, disabled_optimizers=["SkipLayerNormFusion"])
    return session.run(None, {"x": tokens.astype(np.float32)})[0]


@pytest.mark.parametrize("vectors", [["weight", "shift"], ["weight", "shift", "bias"]])
def test_an_unfused_layer_norm_gives_the_same_vectors(vectors):
    node = helper.make_node(
        "SkipLayerNormalization", ["x", "x", *vectors], ["y"], domain="com.microsoft", epsilon=0.5
    )
    model = model_of(node, **{name: RANDOM.normal(size=16) for name in vectors})
    tokens = RANDOM.normal(size=(1, 4, 16))
    fused = run(model.SerializeToString(), tokens)
    unfuse_layer_norms(model)
    assert {node.op_type for node in model.graph.node} == {"Add", "LayerNormalization"}
    np.testing.assert_allclose(run(model.SerializeToString(), tokens), fused, atol=1e-5)


def test_scaling_by_token_saves_small_tokens_from_a_huge_neighbour(tmp_path):
    weight = RANDOM.normal(size=(16, 16))
    tokens = RANDOM.normal(size=(1, 4, 16)) * np.array([[1], [1], [0], [10_000]])

    def error_in_int8(scaled):
        model = model_of(helper.make_node("MatMul", ["x", "w"], ["y"], "/0/wo/MatMul"), w=weight)
        if scaled:
            scale_by_token(model, outlier_products(model))
        quantize_dynamic(model, tmp_path / "int8.onnx", per_channel=True, reduce_range=True)
        return np.abs(run(tmp_path / "int8.onnx", tokens) - tokens @ weight)[0, :3].max()

    assert error_in_int8(scaled=True) < 0.3
    assert error_in_int8(scaled=False) > 3
